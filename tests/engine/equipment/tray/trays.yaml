# Two small drawers, a tray that only takes parts, and a gauge.
version: 1
cell: trays
devices:
  plc: {driver: modbus, host: 127.0.0.1, port: 5020}
  arm: {driver: modbus, profile: fanuc, host: 127.0.0.1, port: 5021}
inputs:
  a_in:     {device: plc, address: "discrete:0"}
  b_in:     {device: plc, address: "discrete:1"}
  vise_prox: {device: plc, address: "discrete:2"}
  answered: {device: plc, address: "discrete:3"}
  bore:     {device: plc, address: "input:0", type: uint16, scale: 0.01}
  code:     {device: plc, address: "input:10", type: string, length: 8}
  width:    {device: arm, address: "AI[1]", scale: 0.01}
  beam:     {device: arm, address: "RI[1]"}
outputs:
  a_lock: {device: plc, address: "coil:0", on_stop: keep}
  b_lock: {device: plc, address: "coil:1", on_stop: keep}
  a_lamp: {device: plc, address: "coil:2", on_stop: keep}
  ask:    {device: plc, address: "coil:3", on_stop: off}
  grip:   {device: arm, address: "RO[1]", on_stop: keep}
  beat:   {device: arm, address: "R[99]", on_stop: keep}
heartbeat: {outputs: [beat]}
robot:
  device: arm
  registers: "R[100]"
  poses: {home: 1, a_up: 2, a_at: 3, b_up: 4, b_at: 5, out_up: 6, out_at: 7, vise_up: 8, vise_at: 9,
          chute: 10}
grippers:
  hand: {close: grip, beam: beam, position: {input: width, empty: 0, open: 90, part: [19, 21]}}
stations:
  a:
    holds: tray
    grid: {rows: 2, columns: 2, pitch_mm: [90, -70]}
    parts_arrive: true
    parts_leave: true
    swap: {present: a_in, lock: a_lock, lamp: a_lamp}
    approach: a_up
    pick: a_at
  b:
    holds: tray
    grid: {rows: 1, columns: 2, pitch_mm: [50, 50]}
    parts_arrive: true
    parts_leave: true
    swap: {present: b_in, lock: b_lock}
    approach: b_up
    pick: b_at
  out: {holds: tray, grid: {rows: 1, columns: 3, pitch_mm: [40, 0]}, parts_leave: true,
        approach: out_up, pick: out_at}
  vise: {present: vise_prox, approach: vise_up, pick: vise_at}
reject: {path: [home], over: chute}
#recipes
sim:
  move_ms: 200
  straight_ms: 100
  swap_ms: 2500
  follow: {answered: {output: ask, after_ms: 200}}
