// Draws streams with xterm.js. Each line of input is {cols, rows, parts}, where a part is {text} or a new size.
// Each line of output is {screen, scrollback}, with the screen as a frame's JSON.
const {Terminal} = require('@xterm/headless');

const attributes = {
  bold: 'isBold', faint: 'isDim', italic: 'isItalic', underline: 'isUnderline', blink: 'isBlink',
  inverse: 'isInverse', hidden: 'isInvisible', strike: 'isStrikethrough',
};

function color(isDefault, isDirect, value) {
  if (isDefault) return null;
  return isDirect ? '#' + value.toString(16).padStart(6, '0') : value;
}

function readLine(line, cols, row, styles) {
  let text = '';
  for (let col = 0; col < cols;) {
    const cell = line.getCell(col);
    const fits = col + cell.getWidth() <= cols;
    const len = fits ? cell.getWidth() || 1 : 1;
    text += fits && cell.getChars() || ' ';
    styles.push({
      row, col, len,
      fg: color(cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor()),
      bg: color(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor()),
      attrs: Object.keys(attributes).filter(name => cell[attributes[name]]()),
    });
    col += len;
  }
  return text.replace(/ +$/, '');
}

function read(terminal) {
  const {cols, rows} = terminal;
  const {active, normal} = terminal.buffer;
  const styles = [];
  const lines = Array.from({length: rows}, (_, row) => readLine(active.getLine(active.baseY + row), cols, row, styles));
  const cursor = {row: active.cursorY, col: Math.min(active.cursorX, cols - 1)};
  return {
    screen: {cols, rows, lines, cursor, styles: styles.filter(s => s.fg !== null || s.bg !== null || s.attrs.length)},
    scrollback: Array.from({length: normal.baseY}, (_, row) => readLine(normal.getLine(row), cols, row, [])),
  };
}

function draw({cols, rows, parts}) {
  const terminal = new Terminal({cols, rows, allowProposedApi: true, logLevel: 'off'});
  try {
    for (const part of parts) {
      if (part.text) terminal._core.writeSync(part.text);
      else terminal.resize(part.cols, part.rows);
    }
    return read(terminal);
  } catch {
    return {}; // xterm.js throws on a few streams
  } finally {
    terminal.dispose();
  }
}

require('readline').createInterface({input: process.stdin})
  .on('line', line => console.log(JSON.stringify(draw(JSON.parse(line)))));
