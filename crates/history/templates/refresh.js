// A running job rewrites this file every second, so an old one means that its process has stopped.
const STALE_MS = 15000;
document.getElementById("stale").hidden = Date.now() - document.body.dataset.updated < STALE_MS;

for (const details of document.querySelectorAll("details")) {
  details.open = sessionStorage.getItem(details.id) === "true";
  details.addEventListener("toggle", () => sessionStorage.setItem(details.id, details.open));
}

// Text that is being selected would be lost.
setInterval(() => getSelection().isCollapsed && location.reload(), 1500);
