// The browser's side of dashboard/ui.py. `data` holds markup, an address, or a file.

// A step in the history sets all of a page's choices, so a link needs nothing else.
function go(address) {
  const keepsPlace = address.startsWith("?");
  const url = new URL(keepsPlace ? location.href : address, location.href);
  if (keepsPlace) {
    const changes = new URLSearchParams(address);
    for (const key of new Set(changes.keys())) {
      url.searchParams.delete(key);
      for (const value of changes.getAll(key).filter(Boolean)) url.searchParams.append(key, value);
    }
  }
  if (url.href === location.href) return;
  const before = new URLSearchParams(location.search);
  const isNewView = !keepsPlace || ["video", "term", "finding"].some((key) => before.get(key) !== url.searchParams.get(key));
  if (url.searchParams.has("video") && !before.has("video")) {
    window.memlensPlace = { video: url.searchParams.get("video"), top: main().scrollTop };
  }
  History.prototype.pushState.call(history, {}, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
  if (isNewView) main().scrollTo(0, 0);
}

const main = () => document.querySelector("[data-testid=stMain]");

// A page grows while it is drawn, so a scroll is repeated after each of the `delays`.
function scrollAfter(delays, scroll) {
  window.memlensScrolls ??= [];
  window.memlensScrolls.push(...delays.map((delay) => setTimeout(scroll, delay)));
}

// Once the user has moved on, a scroll that is still due would take the page from under them.
function cancelScrolls() {
  window.memlensScrolls?.splice(0).forEach(clearTimeout);
}

// When the list that led to a video is drawn again, it returns to where it was.
function restorePlace(root) {
  const place = window.memlensPlace;
  if (!place || new URLSearchParams(location.search).has("video")) return;
  const leadsThere = (link) => new URL(link.href).searchParams.get("video") === place.video;
  if (![...root.querySelectorAll("a")].some(leadsThere)) return;
  window.memlensPlace = null;
  scrollAfter([0, 150, 400], () => main().scrollTo(0, place.top));
}

// Scrolls to a container that is out of view, as a word's card is on a phone. Else nothing moves.
function reveal(key, delays = [100]) {
  scrollAfter(delays, () => {
    const target = document.querySelector(`.st-key-${key}`);
    const top = target?.getBoundingClientRect().top;
    if (top < 60 || top > innerHeight - 120) target.scrollIntoView({ block: top < 60 ? "start" : "center" });
  });
}

// Returns the name that a text box of dashboard/controls.py has in the address.
function choiceOf(box) {
  if (!box.matches("[data-testid=stTextInput] input")) return undefined;
  return box.closest("[class*=st-key-choice-]")?.className.match(/st-key-choice-[a-z]+-(\w+)/)[1];
}

function isInAddress(box) {
  return choiceOf(box) && (new URLSearchParams(location.search).get(choiceOf(box)) ?? "") === box.value;
}

// A box sends its text when it loses the focus, so it must lose that before the page is left.
if (!window.memlensListens) {
  window.memlensListens = true;
  const finishTyping = () => document.activeElement?.matches("textarea, input:not([role=combobox])") && document.activeElement.blur();
  // The server writes the address a moment later, and a link may be clicked before that.
  addEventListener("pointerdown", ({ target }) => {
    const box = document.activeElement;
    if (!box || box === target || !choiceOf(box) || isInAddress(box)) return;
    const url = new URL(location.href);
    url.searchParams.set(choiceOf(box), box.value);
    history.replaceState({}, "", url);
  }, true);
  // A reload may come too soon for that, so the browser asks first if the text has changed.
  addEventListener("beforeunload", (event) => {
    const box = document.activeElement;
    if (!box || isInAddress(box)) return;
    box.addEventListener("change", () => event.preventDefault(), { once: true });
    finishTyping();
  });
  // Each of a page's views is a step in the history. The server then writes that step's address.
  addEventListener("click", ({ target }) => {
    if (!target.closest?.("[class*=st-key-choice-][class*=_view-] [aria-checked=false]")) return;
    History.prototype.pushState.call(history, {}, "", location.href);
  }, true);
  addEventListener("popstate", finishTyping, true);
  for (const type of ["popstate", "wheel", "touchmove", "pointerdown", "keydown"]) addEventListener(type, cancelScrolls, true);
  // A shot's box wraps, and Enter still sends it. Shift+Enter starts another line.
  addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    if (!event.target.matches("[class*=st-key-shot_text] textarea")) return;
    event.preventDefault();
    finishTyping();
    event.target.focus();
  }, true);
}

// Streamlit adds a step each time that it writes the address. Only pages, data sets and links
// should be steps.
history.pushState = (state, title, url) => {
  const [from, to] = [location.href, url].map((address) => new URL(address, location.href));
  const [before, after] = [from, to].map((one) => one.searchParams.get("dataset"));
  const isStep = from.pathname !== to.pathname || (before && after && before !== after && !to.searchParams.has("board"));
  History.prototype[isStep ? "pushState" : "replaceState"].call(history, state, title, url);
};

// The file is in the page already, so no later rerun on the server can take it away.
function save({ name, text }) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 600_000);
}

// The row of a shot that was clicked may be on another page, and appear only later.
function showShot() {
  const id = `shot-${window.memlensShot}`;
  if (!document.getElementById(id)) return;
  window.memlensShot = null;
  scrollAfter([0, 400], () => document.getElementById(id)?.scrollIntoView({ block: "center" }));
}

// A shot plays from its start, in the one player that is shown. With no player, its row is shown.
function play({ shot, page, player, start }) {
  const video = document.querySelector(`.st-key-player-${player} video`);
  const plays = video && !video.error && !(video.readyState && !video.videoWidth);
  if (page && !document.getElementById(`shot-${shot}`)) go(`?page=${page}`);
  window.memlensShot = plays ? null : shot;
  if (!plays) return showShot();
  for (const box of document.querySelectorAll("[class*=st-key-player-]")) {
    box.dataset.shown = box.contains(video);
    box.querySelector("video")?.pause();
  }
  video.currentTime = Number(start);
  video.play().catch(() => {}); // The next click may pause it before it starts.
  video.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

// Each tab has its own sessionStorage, which outlasts a reload and is in no link.
function remember({ remember, session }, setStateValue) {
  const earlier = JSON.parse(sessionStorage.memlensTab ?? "{}");
  sessionStorage.memlensTab = JSON.stringify({ remember, session });
  if (earlier.remember && earlier.session !== session) setStateValue("recalled", earlier.remember);
}

export default function ({ data, parentElement, setStateValue }) {
  if (data.remember) return remember(data, setStateValue);
  const root = parentElement.querySelector(".ml-root");
  if (data.once) {
    window.memlensDone ??= new Set();
    if (window.memlensDone.has(data.once)) return;
    window.memlensDone.add(data.once);
    if (data.reveal) return reveal(data.reveal, [100, 500, 1000]);
    return data.file ? save(data.file) : go(data.go);
  }
  if (root.shown !== data.html) root.innerHTML = root.shown = data.html;
  restorePlace(root);
  showShot();
  // An address that only changes choices is completed first, so that it also works in a new tab.
  root.onpointerdown = (event) => {
    const link = event.target.closest("a[data-go]");
    if (!link) return;
    link.dataset.go ||= link.getAttribute("href");
    if (!link.dataset.go.startsWith("?")) return;
    const query = new URLSearchParams(location.search);
    for (const [key, value] of new URLSearchParams(link.dataset.go)) query.set(key, value);
    link.search = query;
  };
  root.onclick = (event) => {
    const shot = event.target.closest("[data-shot]");
    if (shot) return play(shot.dataset);
    const target = event.target.closest("[data-go]");
    if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(target.dataset.go || target.getAttribute("href"));
    if (target.matches(".ml-word")) reveal("evidence", [0, 500]);
  };
  root.onkeydown = (event) => {
    if (event.target.role === "button" && [" ", "Enter"].includes(event.key)) {
      event.preventDefault();
      event.target.click();
    }
  };
}
