// Building the page. Whatever comes from the daemon goes in as text nodes, never as markup.

export const byId = id => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// An empty text hides the banner.
export function setBanner(id, text) {
  Object.assign(byId(id), {textContent: text ?? "", hidden: !text});
}

export function notify(text, isBad = false) {
  setBanner("notice", text);
  byId("notice").classList.toggle("bad", isBad);
}

const digits = new Intl.NumberFormat("en", {maximumSignificantDigits: 3});
const orDash = format => value => Number.isFinite(value) ? format(value) : "–";

export const asNumber = orDash(value => digits.format(value));
export const asPercent = orDash(share => `${Math.round(1000 * share) / 10}%`);
export const asTime = orDash(time => time < 1 ? `${digits.format(1000 * time)} ms` : `${digits.format(time)} s`);
export const asBytes = orDash(bytes => {
  const power = Math.min(3, Math.max(0, Math.floor(Math.log2(bytes) / 10)));
  return `${digits.format(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB"][power]}`;
});
