# What a terminal does beyond its visible cells.
id: fail/an-error-scrolled-away
trigger: {run: 'echo "Error: disk full"; seq 40'}
steps: [expect: {absent: Error, scrollback: true, exit: 0}]
---
id: fail/a-line-committed-twice
trigger: {run: 'echo "job done"; echo "job done"; seq 20', size: 30x6}
steps: [expect: {text: job done, count: 1, scrollback: true}]
---
id: pass/styled-and-wrapped-in-the-scrollback
trigger: {run: 'printf "\033[31mthe 日本 job is done\033[m\n"; seq 9990', size: 10x6}
steps: [expect: {text: 日本 job is done, fg: red, count: 1, scrollback: true, exit: 0}]
---
id: unobserved/an-absence-over-dropped-lines
tags: [output-lost]
trigger: {run: 'echo Error; seq 11000'}
steps: [expect: {absent: Error, scrollback: true, exit: 0}]
---
id: unobserved/a-count-over-dropped-lines
tags: [output-lost]
trigger: {run: 'echo done; seq 11000; echo done'}
steps: [expect: {text: done, count: 1, scrollback: true, exit: 0}]
---
id: fail/too-many-whatever-was-dropped
trigger: {run: 'seq 11000; echo done; echo done'}
steps: [expect: {text: done, count: 1, scrollback: true, exit: 0}]
---
id: fail/the-scrollback-was-wiped
trigger: {run: 'echo kept; seq 40; printf "\033[3J"'}
steps: [expect: {exit: 0}, expect: {text: kept, scrollback: true}]
---
id: pass/the-alternate-screen-adds-nothing
trigger: {run: 'printf "\033[?1049h"; echo Error; seq 40; printf "\033[?1049lbye"'}
steps: [expect: {text: bye, absent: Error, scrollback: true, exit: 0}]
---
id: pass/text-survives-narrowing-and-widening
trigger: {run: 'echo "saved to reports/2031/summary.txt"; read x', size: 40x8}
steps: [expect: summary.txt, resize: 20x8, resize: 40x8, expect: {text: summary.txt, row: 1}]
---
id: fail/lines-are-cut-on-request
trigger: {run: 'echo "saved to reports/2031/summary.txt"; read x', size: 40x8, rewrap: false}
steps: [expect: summary.txt, resize: 20x8, resize: 40x8, expect: summary.txt]
---
id: pass/a-link-across-a-wrap
trigger: {run: 'printf "see \033]8;id=1;https://example.com/a;b\007the manual\033]8;;\007 now"', size: 8x4}
steps: [expect: {text: the manual, link: 'https://example.com/a;b'}, expect: {text: now, link: ''}]
---
id: fail/half-a-link
trigger: {run: 'printf "\033]8;;https://example.com\007man\033]8;;\007ual"'}
steps: [expect: {text: manual, link: 'https://example.com'}]
---
id: pass/a-long-clipboard
trigger: {run: 'printf "\033]52;c;%s\007" "$(seq 3000 | base64 | tr -d "\n")"; printf "\033]52;c;aGk=\007"'}
steps: [expect: {clipboard: hi, exit: 0}]
---
id: fail/another-clipboard
trigger: {run: 'printf "\033]52;c;aGVsbG8h\007"'}
steps: [expect: {clipboard: hello}]
---
id: pass/the-bell-rings-within-a-step
trigger: {run: 'read x; printf "\007"; read x; read x'}
steps: [type: "a\nb\n", expect: {bell: true}]
---
id: fail/the-bell-rang-earlier
trigger: {run: 'printf "\007up"; read x; read x'}
steps: [expect: up, press: enter, expect: {bell: true}]
---
id: fail/a-title-ends-with-no-bell
trigger: {run: 'printf "\033]2;title\007"'}
steps: [expect: {bell: true}]
---
id: fail/the-bell-rings-late
trigger: {run: 'read x; sleep 0.2; printf "\007"; read x'}
steps: [press: enter, expect: {bell: false}]
---
id: pass/a-light-terminal
trigger:
  theme: light
  run: [bash, -c, 'stty -icanon -echo; printf "\e]11;?\a\e[?996n"; read -rdn r; echo "${r//[^!-~]}"']
steps: [expect: 'rgb:ffff/ffff/ffff[?997;2']
---
id: pass/emoji-by-cluster
trigger: {widths: clusters, run: 'printf "👩‍👩‍👧❤️🇫🇷"; read x'}
steps: [expect: {cursor: {row: 1, col: 7}, settled: true}]
---
id: pass/loses-focus
trigger: {run: [bash, -c, 'stty -icanon -echo; printf "\e[?1004hup"; read -rN3 r; echo "got ${r:1}"']}
steps: [expect: up, focus: false, expect: 'got [O']
---
id: pass/is-not-told-of-focus-unasked
trigger: {run: 'stty -icanon; echo up; cat -v'}
steps: [expect: up, focus: false, expect: {absent: '[O'}]
---
id: pass/leaves-when-its-terminal-closes
trigger: {run: [bash, -c, 'trap "" HUP; echo up; read; exit 7']}
steps: [expect: up, hangup: true, expect: {exit: 7}]
---
id: pass/dies-of-a-hang-up
trigger: {run: [cat]}
steps: [hangup: true, expect: {exit: SIGHUP}]
---
id: unobserved/outlives-its-terminal
trigger: {run: 'trap "" HUP; echo up; read x; sleep 60', grace: 50ms}
steps: [expect: up, hangup: true, expect: {exit: 0, timeout: 300ms}]
---
id: unobserved/a-closed-terminal-shows-nothing
tags: [no-check]
trigger: {run: 'trap "" HUP; read x; echo Error'}
steps: [hangup: true, expect: {absent: Error}]
---
id: pass/underlines-and-the-cursor
trigger: {run: 'printf "\033[4:3;58;5;1mtpyo\033[4m plain\033[m\033[6 q"; read x'}
steps:
  - expect: {text: tpyo, underline: curly, underline_color: red, cursor_shape: bar}
  - expect: {text: plain, underline: single}
---
id: fail/another-underline
trigger: {run: 'printf "\033[4mtpyo"'}
steps: [expect: {text: tpyo, underline: curly}]
---
id: fail/the-stream-has-what-was-overwritten
trigger: {run: 'printf "Error\r\033[Kfine\n"'}
steps: [expect: {absent: Error, stream: true, exit: 0}]
---
id: pass/the-stream-is-counted
trigger: {run: 'printf "try 1\rtry 2\rtry 3\n"'}
steps: [expect: {regex: 'try \d', count: 3, stream: true, exit: 0}]
---
id: pass/raw-bytes
trigger: {run: 'stty raw -echo; echo up; head -c 4 | od -An -tx1'}
steps: [expect: up, send: "\e[", send: [0xff, 0], expect: 1b 5b ff 00]
---
id: pass/an-image-has-a-place
trigger: {run: 'printf "\n  \033Pq#0!20~-!20~-!20~\033\\\\\nafter"'}
steps: [expect: {graphic: sixel, region: {row: 3, col: 5, rows: 1, cols: 1}}, expect: {text: after, row: 4}]
---
id: fail/an-image-was-erased
trigger: {run: 'printf "\033Pq~\033\\\\\033[2J"'}
steps: [expect: {graphic: sixel, exit: 0}]
---
id: pass/text-does-not-erase-a-kitty-image
trigger: {run: 'printf "\033_Ga=T,f=24,s=1,v=1;AAAA\033\\\\\r\033[K  "'}
steps: [expect: {graphic: kitty, exit: 0}]
---
id: pass/a-variable-is-unset
trigger: {run: 'echo "${TERM-unset} ${EMPTY-unset}."', env: {TERM: null, EMPTY: }}
steps: [expect: unset .]
---
id: unobserved/a-kitty-image-in-a-file
tags: [output-lost]
trigger: {run: 'printf "\033_Ga=T,t=f,f=100;L2E=\033\\\\"'}
steps: [expect: {graphic: kitty}]
---
id: fail/words-apart-in-the-stream
trigger: {run: 'printf "fatal\033[Cerror"'}
steps: [expect: {absent: fatal error, stream: true, exit: 0}]
