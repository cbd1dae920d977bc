const slides = [...document.querySelectorAll(".slide")];
const stage = document.querySelector("main");
const notes = document.querySelector("aside");
let current = 0;

function show(index) {
  current = Math.max(0, Math.min(index, slides.length - 1));
  slides.forEach((slide, i) => {
    slide.classList.toggle("current", i === current);
    notes.children[i].classList.toggle("current", i === current);
  });
  notes.scrollTop = 0;
  history.replaceState(null, "", `#${current + 1}`);
}

// Fonts differ between computers, so text shrinks here until it fits its slide.
function fit() {
  for (const body of document.querySelectorAll(".body")) {
    body.style.fontSize = "";
    let size = parseFloat(getComputedStyle(body).fontSize);
    const spills = () => body.scrollHeight > body.clientHeight || body.scrollWidth > body.clientWidth;
    while (size > 8 && spills()) body.style.fontSize = `${--size}px`;
  }
}

const KEYS = {
  ArrowRight: () => show(current + 1),
  ArrowLeft: () => show(current - 1),
  Home: () => show(0),
  End: () => show(slides.length),
  n: () => (notes.hidden = !notes.hidden),
  f: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
};
KEYS.ArrowDown = KEYS.PageDown = KEYS[" "] = KEYS.ArrowRight;
KEYS.ArrowUp = KEYS.PageUp = KEYS.ArrowLeft;
KEYS.N = KEYS.n;
KEYS.F = KEYS.f;

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const presses = key === " " && target.matches("button");
  const scrolls = target === notes && /Arrow(Up|Down)/.test(key);
  if (!KEYS[key] || presses || scrolls || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[key]();
});
for (const button of document.querySelectorAll("button")) {
  button.addEventListener("click", KEYS[button.dataset.key]);
  // A click leaves the focus alone, so that the space bar still moves on.
  button.addEventListener("mousedown", (event) => event.preventDefault());
}

const follow = () => show((parseInt(location.hash.slice(1)) || 1) - 1);
addEventListener("hashchange", follow);
follow();
fit();

new ResizeObserver(() => {
  const scale = Math.min(stage.clientWidth / slides[0].offsetWidth, stage.clientHeight / slides[0].offsetHeight);
  stage.style.setProperty("--scale", scale);
}).observe(stage);

window.MathJax = {
  options: { enableMenu: false },
  startup: { pageReady: () => MathJax.startup.defaultPageReady().then(fit) },
};
