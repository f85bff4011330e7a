// A list from the journal, newest first, that grows a page at a time.
// It never reloads by itself, so that a row cannot move from under a finger.

import { get } from "../../api.js";
import { html, setText } from "../../dom.js";

/** `name` is both the route under /api/ and the key of the rows in its answer. */
export async function showList(root, { name, title, links = [], heading = null, row, nothing }) {
  const list = html("ol", "records");
  const message = html("p", { class: "empty", role: "status" });
  const more = html("button", { hidden: true, onclick: () => load(older) }, "Show older");
  const refresh = html("button", { onclick: () => load(null) }, "Refresh");
  let older = null;
  let loading = false;

  async function load(before) {
    if (loading) return;
    loading = true;
    say(list.children.length ? "" : "Reading the journal…");
    const { ok, body } = await get(`/api/${name}${before === null ? "" : `?before=${before}`}`);
    loading = false;
    if (ok) {
      if (before === null) list.replaceChildren();
      list.append(...body[name].map((record) => html("li", "", row(record))));
      older = body.older;
    }
    more.hidden = older === null;
    say(ok ? (list.children.length ? "" : nothing) : body.detail);
    if (!ok) message.scrollIntoView({ block: "nearest" });
  }

  function say(text) {
    setText(message, text);
    message.hidden = !text;
  }

  const toolbar = html("div", "toolbar", html("h2", "", title), links, refresh);
  root.append(html("div", "stack", toolbar, html("div", "card ledger", heading, list, message), more));
  await load(null);
}

const two = (number) => String(number).padStart(2, "0");

/** "2030-01-02 13:05:09", in the browser's zone. */
export function wallTime(iso) {
  const at = new Date(iso);
  const day = `${at.getFullYear()}-${two(at.getMonth() + 1)}-${two(at.getDate())}`;
  return `${day} ${two(at.getHours())}:${two(at.getMinutes())}:${two(at.getSeconds())}`;
}

/** "7.25 s" up to a minute, and then "12:07.25" or "3:12:07.25". */
export function elapsed(us, digits = 2) {
  const seconds = Number((us / 1e6).toFixed(digits));
  if (seconds < 60) return `${seconds.toFixed(digits)} s`;
  const minutes = Math.floor(seconds / 60);
  const rest = (seconds % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  return minutes < 60 ? `${minutes}:${rest}` : `${Math.floor(minutes / 60)}:${two(minutes % 60)}:${rest}`;
}
