// Shows the view that Python sends, and reports clicks. The rules are not known here.
// Only the renderer's SVG, in which all text is escaped, is ever inserted as markup.

function element(parent, name, className, text = "") {
  const child = parent.appendChild(document.createElement(name));
  child.className = className;
  child.textContent = text;
  return child;
}

function playControls(model, board, bar) {
  const send = (message) => model.send({ ...message, ply: model.get("_view").ply });
  board.addEventListener("click", (event) => {
    const target = event.target.closest("[data-move]");
    if (target) send({ move: target.dataset.move });
  });
  const buttons = Object.entries({ undo: "Undo", hint: "Hint", pass: "Pass" }).map(([name, text]) => {
    const button = element(bar, "button", `qg-${name}`, text);
    button.addEventListener("click", () => send(name === "pass" ? { move: name } : { command: name }));
    return [name, button];
  });
  return (view) => buttons.forEach(([name, button]) => (button.disabled = !view.enabled[name]));
}

function replayControls(model, root, bar, list) {
  const last = model.get("_view").moves.length;
  const goTo = (ply) => {
    model.set("ply", Math.max(0, Math.min(last, ply)));
    model.save_changes();
  };
  element(bar, "button", "qg-back", "Back").addEventListener("click", () => goTo(model.get("ply") - 1));
  const slider = element(bar, "input", "qg-slider");
  Object.assign(slider, { type: "range", min: 0, max: last, ariaLabel: "ply" });
  slider.addEventListener("input", () => goTo(slider.valueAsNumber));
  element(bar, "button", "qg-next", "Next").addEventListener("click", () => goTo(model.get("ply") + 1));
  list.addEventListener("click", ({ target }) => target.dataset.ply && goTo(Number(target.dataset.ply)));

  root.tabIndex = 0;
  root.dataset.lmSuppressShortcuts = "true"; // Or JupyterLab takes the keys for itself.
  root.addEventListener("click", ({ target }) => target === slider || root.focus({ preventScroll: true }));
  root.addEventListener("keydown", (event) => {
    const ply = model.get("ply");
    const wanted = { ArrowLeft: ply - 1, ArrowRight: ply + 1, Home: 0, End: last }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    goTo(wanted);
  });
  return () => (slider.value = model.get("ply"));
}

function showMoves(list, { moves, seats, ply }) {
  list.replaceChildren();
  let round;
  moves.forEach((move, index) => {
    if (index % seats === 0) round = element(list, "li", "");
    const item = element(round, "span", index + 1 === ply ? "qg-current" : "", move);
    item.dataset.ply = index + 1;
  });
  list.scrollTop = (list.querySelector(".qg-current")?.offsetTop ?? 0) - list.clientHeight / 2;
}

function render({ model, el }) {
  const mode = model.get("_view").mode;
  const root = element(el, "div", `qg qg-${mode}`);
  const board = element(root, "div", "qg-board");
  const side = element(root, "div", "qg-side");
  const bar = element(side, "div", "qg-bar");
  const message = element(side, "div", "qg-message");
  message.setAttribute("role", "status");
  const list = element(side, "ol", "qg-moves");
  const refresh = mode === "play" ? playControls(model, board, bar) : replayControls(model, root, bar, list);

  const show = () => {
    const view = model.get("_view");
    board.innerHTML = view.svg;
    message.textContent = view.message;
    message.classList.toggle("qg-refused", view.refused);
    showMoves(list, view);
    refresh(view);
  };
  model.on("change:_view", show);
  show();
  return () => model.off("change:_view", show);
}

export default { render };
