// Pointing at an emitter in one view marks it in all three, and a click keeps the mark.
for (const scope of document.querySelectorAll(".scope")) {
  const card = scope.querySelector(".card");
  let kept = null;

  const element = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });

  function mark(emitter) {
    scope.classList.toggle("picking", emitter !== null);
    for (const old of scope.querySelectorAll(".picked")) old.classList.remove("picked");
    for (const part of scope.querySelectorAll(`[data-emitter="${emitter}"]`)) part.classList.add("picked");
  }

  function describe(part) {
    const [name, facts] = JSON.parse(part.dataset.event);
    const [block, list] = [element("div", ""), element("dl", "")];
    for (const [term, value] of facts) list.append(element("dt", term), element("dd", value));
    block.append(element("strong", name), list);
    block.style.setProperty("--colour", part.style.getPropertyValue("--colour"));
    return block;
  }

  // Events that share a time and a frequency lie on each other, so the card shows up to three.
  function showCard(x, y) {
    const parts = document.elementsFromPoint(x, y).filter((part) => part.dataset.event);
    const shown = parts[0]?.matches(".tag") ? parts.slice(0, 1) : parts.filter((part) => part.matches(".box"));
    card.replaceChildren(...shown.slice(0, 3).map(describe));
    card.hidden = shown.length === 0;
    const [width, height, page] = [card.offsetWidth, card.offsetHeight, document.documentElement];
    card.style.left = `${Math.max(0, x + 16 + width < page.clientWidth ? x + 16 : x - 16 - width)}px`;
    card.style.top = `${Math.max(0, Math.min(y + 16, page.clientHeight - height - 8))}px`;
  }

  const emitterAt = (event) => event.target.closest("[data-emitter]")?.dataset.emitter ?? null;

  function point(event) {
    mark(emitterAt(event) ?? kept);
    showCard(event.clientX, event.clientY);
  }

  scope.addEventListener("pointermove", point);
  scope.addEventListener("focusin", (event) => mark(emitterAt(event) ?? kept));
  scope.addEventListener("pointerleave", () => {
    mark(kept);
    card.hidden = true;
  });
  scope.addEventListener("click", (event) => {
    kept = emitterAt(event) === kept ? null : emitterAt(event);
    point(event);
    const [row, rows] = [scope.querySelector("tr.picked"), scope.querySelector(".rows")];
    if (row && !rows.contains(event.target)) rows.scrollTop = row.offsetTop - rows.clientHeight / 2;
  });
}
