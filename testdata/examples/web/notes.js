const form = document.querySelector('form');
form.addEventListener('submit', event => {
  event.preventDefault();
  const item = document.createElement('li');
  item.textContent = form.elements.text.value + (form.elements.urgent.checked ? ' (urgent)' : '');
  item.className = form.elements.urgent.checked ? 'urgent' : '';
  document.querySelector('ul').append(item);
  document.querySelector('[role=status]').textContent = 'Saved';
  form.reset();
});
