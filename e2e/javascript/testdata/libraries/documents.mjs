// Libraries that read web pages.

const page = `<!doctype html><title>Moss &amp; stone</title><style>p.lead { color: red }</style>
<base href="https://example.com/docs/"><p class=lead>Café <a href="../a b?x=é">one</a><table><tr><td>1<td>2</table><ul><li>x<li hidden>y</ul>`;

export async function cheerio() {
  const { load, loadBuffer } = await import("cheerio");
  const $ = load(page, { baseURI: "https://example.com/" });
  $("li:not([hidden])").addClass("shown").after("<li>z</li>");
  const legacy = loadBuffer(Buffer.from('<meta charset="iso-8859-1"><p>caf\xe9', "latin1"));
  return [$("title").text(), $("a").prop("href"), $.extract({ cells: ["td"] }), $("body").html(), legacy("p").text(), load("<a><b/></a>", { xml: true }).xml()];
}

export async function jsdom() {
  const { JSDOM } = await import("jsdom");
  const dom = new JSDOM(`${page}<script>document.title += " " + typeof require; setTimeout(() => dispatchEvent(new Event("late")))</script>`, { url: "https://example.com/", runScripts: "dangerously" });
  const { document, getComputedStyle } = dom.window;
  await new Promise((resolve) => dom.window.addEventListener("late", resolve));
  document.querySelector("ul").insertAdjacentHTML("beforeend", "<li>z");
  const found = [document.title, document.querySelector("p > a").href, getComputedStyle(document.querySelector(".lead")).color, dom.serialize()];
  dom.window.close();
  return [found, new JSDOM(page).window.document.querySelectorAll("td:nth-child(2), li").length];
}
