// The faults of each slide of a deck, with sizes in the pixels of a 1280 by 720 slide.
([smallest, leastScale]) => {
  const faults = [];
  document.querySelectorAll(".slide").forEach((slide, index) => {
    const report = (fault) => faults.push(`slide ${index + 1}: ${fault}`);
    const [heading, body] = slide.children;
    const scale = slide.getBoundingClientRect().width / 1280;
    const within = (inner, outer) => {
      const [a, b] = [inner, outer].map((part) => part.getBoundingClientRect());
      return Math.max(b.left - a.left, a.right - b.right, b.top - a.top, a.bottom - b.bottom) < 2 * scale;
    };
    if (![...slide.children].every((part) => within(part, slide))) report("overflows");
    if ([heading, body].some((part) => part.scrollWidth > part.clientWidth)) report("overflows");
    if (!body.querySelector("img") && !body.textContent.trim()) report("empty");

    const parts = [...body.querySelectorAll(":not(mjx-container *)")];
    if (!parts.every((part) => !part.getClientRects().length || within(part, body))) report("overflows");
    const size = Math.min(...parts.map((part) => parseFloat(getComputedStyle(part).fontSize)));
    if (size < smallest) report("small text");

    for (const image of body.querySelectorAll("img")) {
      if (!image.naturalWidth || !image.alt) report("an image is missing, or has no alt text");
      const shown = Math.min(image.offsetWidth / image.naturalWidth, image.offsetHeight / image.naturalHeight);
      if (shown < leastScale) report("small figure");
    }
    const notes = document.querySelector("aside").children[index];
    for (const part of [slide, notes]) {
      const failed = part.querySelector("[data-mjx-error], .math:not(:has(svg))");
      if (failed || /\{[a-z]+\}`|:::|\$\$/.test(part.textContent)) report("unrendered markup");
    }
  });
  return faults;
};
