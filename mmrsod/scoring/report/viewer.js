// Shows two tiles of one image side by side. Every image's tiles are in a row of the page.
const viewer = document.getElementById("viewer");
const [left, right] = viewer.querySelectorAll(".pane");
let tiles = [];
let leftName = "Mask"; // kept from one image to the next

function show(pane) {
  const tile = tiles[pane.querySelector("select").selectedIndex];
  const image = pane.querySelector("img");
  image.src = tile.querySelector("img").src;
  image.alt = tile.querySelector("img").alt;
  image.classList.toggle("map", tile.classList.contains("map"));
}

function compare(clicked) {
  const row = document.getElementById(clicked.dataset.row);
  tiles = [...row.querySelectorAll(".tile")];
  const names = tiles.map((tile) => tile.dataset.name);
  const rightIndex = Number(clicked.dataset.index);
  let leftIndex = names.indexOf(leftName);
  if (leftIndex < 0 || leftIndex === rightIndex) leftIndex = rightIndex === 0 ? 1 : 0;
  viewer.querySelector("h2").textContent = row.dataset.stem;
  for (const [pane, index] of [[left, leftIndex], [right, rightIndex]]) {
    const select = pane.querySelector("select");
    select.replaceChildren(...tiles.map((tile) => new Option(tile.textContent.trim())));
    select.selectedIndex = index;
    show(pane);
  }
  viewer.classList.remove("zoomed");
  viewer.showModal();
  right.querySelector("select").focus(); // so that the arrow keys step through the methods
}

document.addEventListener("click", (event) => {
  const tile = event.target.closest(".tile");
  if (tile) compare(tile);
});

for (const pane of [left, right]) {
  const select = pane.querySelector("select");
  select.addEventListener("change", () => {
    if (pane === left) leftName = tiles[select.selectedIndex].dataset.name;
    show(pane);
  });
  const frame = pane.querySelector(".frame");
  const follow = (event) => {
    const box = frame.getBoundingClientRect();
    viewer.style.setProperty("--origin", `${event.clientX - box.x}px ${event.clientY - box.y}px`);
  };
  frame.addEventListener("pointermove", follow);
  frame.addEventListener("click", (event) => {
    follow(event);
    viewer.classList.toggle("zoomed");
  });
}
