/** Swagger UI leaves its parameters' menus without names, so a screen reader could not tell them apart. */
new MutationObserver(() => {
  for (const menu of document.querySelectorAll("[data-param-name] select:not([aria-label])")) {
    menu.ariaLabel = menu.closest("[data-param-name]")?.getAttribute("data-param-name") ?? null;
  }
}).observe(document.body, { childList: true, subtree: true });
