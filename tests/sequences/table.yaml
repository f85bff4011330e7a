# One gripper and a table: a bush is joined at the first position, and no sensor sees the second.
version: 1
cell: table
devices:
  plc: {driver: modbus, host: 127.0.0.1, port: 5020}
  arm: {driver: modbus, profile: fanuc, host: 127.0.0.1, port: 5021}
inputs:
  feed:    {device: plc, address: "discrete:0"}
  bush:    {device: plc, address: "discrete:1"}
  first:   {device: plc, address: "discrete:2"}
  third:   {device: plc, address: "discrete:3"}
  last:    {device: plc, address: "discrete:4"}
  locked:  {device: plc, address: "discrete:5"}
  pressing: {device: plc, address: "discrete:6"}
  stand:   {device: plc, address: "discrete:7"}
  finger:  {device: arm, address: "RI[1]"}
  opened:  {device: arm, address: "RI[2]"}
outputs:
  turn:  {device: plc, address: "coil:0", on_stop: off}
  press: {device: plc, address: "coil:1", on_stop: off}
  grip:  {device: arm, address: "RO[1]", on_stop: keep}
  beat:  {device: arm, address: "R[99]", on_stop: keep}
heartbeat: {outputs: [beat]}
robot:
  device: arm
  registers: "R[100]"
  poses: {home: 1, a1: 2, a2: 3, b1: 4, b2: 5, c1: 6, c2: 7, d1: 8, d2: 9, e1: 10, e2: 11, f1: 12,
          f2: 13, g1: 14, g2: 15, h1: 16, h2: 17, h3: 18, h4: 19, chute: 20}
grippers:
  hand: {close: grip, finger: finger, opened: opened}
stations:
  feeder: {parts_arrive: true, present: feed, approach: a1, pick: a2}
  bushes: {parts_arrive: true, present: bush, approach: b1, pick: b2}
  load: {present: first, fed_by: [feeder], approach: c1, pick: c2}
  seat: {joins: load, fed_by: [bushes], approach: d1, pick: d2}
  idle: {}
  anvil: {present: third, requires: [seat]}
  unload: {present: last, approach: e1, pick: e2}
  goods: {holds: belt, requires: [seat], approach: f1, pick: f2}
  scrap: {holds: bin, accepts: [suspect], approach: g1, pick: g2}
  flip: {present: stand, fed_by: [feeder], approach: h1, pick: h2, regrip: {approach: h3, pick: h4}}
machines:
  press: {nests: [anvil], outside: home, start: press, running: pressing, cycle_ms: 2000}
indexers:
  dial: {positions: [load, idle, anvil, unload], outside: home, index: turn, in_position: locked,
         travel_ms: 600}
reject: {path: [home], over: chute}
sim: {move_ms: 200, straight_ms: 100}
