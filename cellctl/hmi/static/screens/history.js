// The alarm history: every fault that the journal holds.

import { html } from "../dom.js";
import { faultRecord } from "./history/record.js";
import { showList } from "./history/list.js";

const link = (href, text) => html("a", { class: "button", href }, text);

export function open(root) {
  return showList(root, {
    name: "faults",
    title: "Alarm history",
    links: [link("#/alarms", "Open alarms")],
    row: (fault) => faultRecord(fault, fault.cycle === null ? [] : [link(`#/faults/${fault.id}`, "Replay")]),
    nothing: "No fault has been logged.",
  });
}
