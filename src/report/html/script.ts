/** Filters and copy buttons. The page is whole without them, so they stay hidden until this runs. */
export const SCRIPT = `
document.documentElement.classList.add('scripted');
const form = document.querySelector('form');
const articles = [...document.querySelectorAll('article')];
const rows = document.querySelectorAll('#index li');
let texts;

function filter() {
  const { text, severity, namespace } = form.elements;
  const words = text.value.toLowerCase().split(' ');
  texts ??= articles.map((article) => article.textContent.toLowerCase());
  articles.forEach((article, at) => {
    const isShown =
      ['', article.dataset.severity].includes(severity.value) &&
      ['', ...article.dataset.namespaces.split(' ')].includes(namespace.value) &&
      words.every((word) => texts[at].includes(word));
    article.hidden = rows[at].hidden = !isShown;
  });
  form.querySelector('output').value = articles.filter(({ hidden }) => !hidden).length + ' of ' + articles.length + ' shown';
}

if (form) {
  form.hidden = false;
  form.addEventListener('input', filter);
  form.addEventListener('submit', (event) => event.preventDefault());
  addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target.closest('form')) return;
    event.preventDefault();
    form.elements.text.focus();
  });
}

addEventListener('click', async ({ target }) => {
  if (!target.matches('.run button')) return;
  const lines = [...target.parentNode.querySelectorAll('code')];
  try {
    await navigator.clipboard.writeText(lines.map((line) => line.textContent).join('\\n'));
    target.textContent = 'Copied';
  } catch {
    getSelection().setBaseAndExtent(lines[0], 0, lines.at(-1), 1);
    target.textContent = 'Selected';
  }
  target.addEventListener('blur', () => (target.textContent = 'Copy'), { once: true });
});
`;
