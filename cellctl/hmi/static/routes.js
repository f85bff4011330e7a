// The screens. `name` is the file in screens/, if it is not the route. One with no `tab` is
// reached by links, `under` another's tab. `icon` is an SVG path in a 24 by 24 box. `offered`
// and `signals` may be functions of {layout, user, status}, and `count` is one, for a badge on the tab.

import { traysOf, traysWanting } from "./pockets.js";
import { hasSetup } from "./production.js";

const simulated = ({ status }) => status.mode === "simulated";
const bare = ({ layout }) => layout.stations.length === 0;
const bulk = ({ layout }) => layout.stations.some(({ nests }) => nests.some(({ holds }) => holds === "pile" || holds === "stack"));
const trays = ({ layout }) => traysOf(layout).length > 0;
const setup = ({ layout }) => hasSetup(layout);
const wanting = ({ layout, status }) => traysWanting(layout, status).length;
const faults = ({ status }) => status.faults.length;
const engineer = ({ user }) => user.role === "engineer";
const gantry = (cell) => simulated(cell) && cell.layout.gantry;

export const ROUTES = [
  { route: "", name: "home", tab: "Overview", signals: bare, icon: "M3 4h18M12 4v5M8 14V9h8v5M3 17v3h7v-3M14 17v3h7v-3" },
  { route: "stacking", tab: "Stacking", offered: bulk, icon: "M4 21v-5h16v5zM4 16v-5h16v5M9 11v5M15 11v5M7 3l11 2-.6 3.5L6.4 6.5z" },
  { route: "trays", tab: "Trays", offered: trays, count: wanting, icon: "M3 5h18v14H3zM7 9.5h1M11.5 9.5h1M16 9.5h1M7 14.5h1M11.5 14.5h1M16 14.5h1" },
  { route: "setup", tab: "Setup", offered: setup, icon: "M8 3h8v4H8zM8 5H5v16h14V5h-3M9 14l2 2 4-5" },
  { route: "alarms", tab: "Alarms", count: faults, icon: "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 20h4" },
  { route: "history", under: "alarms" },
  { route: "cycles", tab: "Cycles", icon: "M2 10h5V4h7v6h8M2 20h9v-6h7v6h4" },
  { route: "faults", name: "cycles", under: "cycles" },
  { route: "reports", tab: "Reports", icon: "M3 21h18M5 21v-8h4v8M10 21V4h4v17M15 21V9h4v12" },
  { route: "io", tab: "I/O", signals: true, icon: "M3 8h15M14 4l4 4-4 4M21 16H6M10 12l-4 4 4 4" },
  { route: "manual", tab: "Manual", signals: true, icon: "M3 6h18M3 12h18M3 18h18M8 3v6M16 9v6M10 15v6" },
  { route: "simulation", tab: "Simulate", offered: simulated, icon: "M9 3h6M10 3v6L4 20h16L14 9V3M7 15h10" },
  { route: "gantry", tab: "Gantry", offered: gantry, icon: "M12 3l8 4v10l-8 4-8-4V7zM4 7l8 4 8-4M12 11v10" },
  { route: "corrections", tab: "Correct", offered: engineer, icon: "M4 20l1-5L16 4l4 4L9 19zM13 7l4 4" },
  { route: "audit", tab: "Audit", offered: engineer, icon: "M5 3h14v18H5zM9 8h6M9 12h6M9 16h3" },
];
