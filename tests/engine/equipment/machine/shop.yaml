version: 1
cell: shop
ensure_ms: 500
devices:
  plc: {driver: modbus, host: 127.0.0.1, port: 5020}
  cnc: {driver: modbus, host: 127.0.0.1, port: 5021}
inputs:
  in_prox:   {device: plc, address: "discrete:0"}
  out_prox:  {device: plc, address: "discrete:1"}
  vice_prox: {device: plc, address: "discrete:2"}
  tub_1:     {device: plc, address: "discrete:3"}
  tub_2:     {device: plc, address: "discrete:4"}
  washing:   {device: plc, address: "discrete:5"}
  guard:     {device: plc, address: "discrete:6"}
  a:         {device: plc, address: "discrete:7"}  # for `once` to idle on
  a_open:    {device: plc, address: "discrete:10"}
  a_shut:    {device: plc, address: "discrete:11"}
  a_over:    {device: plc, address: "discrete:12"}
  b_open:    {device: plc, address: "discrete:13"}
  b_shut:    {device: plc, address: "discrete:14"}
  b_over:    {device: plc, address: "discrete:15"}
  vice_open: {device: plc, address: "discrete:16"}
  vice_shut: {device: plc, address: "discrete:17"}
  door_open: {device: cnc, address: "discrete:0"}
  door_shut: {device: cnc, address: "discrete:1"}
  in_cycle:  {device: cnc, address: "discrete:2"}
  complete:  {device: cnc, address: "discrete:3"}
  alarm:     {device: cnc, address: "discrete:4"}
  worn:      {device: cnc, address: "discrete:5"}
  echo:      {device: cnc, address: "input:0"}
outputs:
  a_grip:    {device: plc, address: "coil:0", on_stop: keep}
  b_grip:    {device: plc, address: "coil:1", on_stop: keep}
  clamp:     {device: plc, address: "coil:2", on_stop: keep}
  wash:      {device: plc, address: "coil:3", on_stop: off}
  blow_off:  {device: plc, address: "coil:4", on_stop: off}
  beat:      {device: plc, address: "holding:99", on_stop: keep}
  open_door: {device: cnc, address: "coil:0", on_stop: keep}
  go:        {device: cnc, address: "coil:1", on_stop: off}
  clear:     {device: cnc, address: "coil:2", on_stop: keep}
  select:    {device: cnc, address: "holding:0", on_stop: keep}
heartbeat: {outputs: [beat]}
robot:
  device: plc
  registers: "holding:100"
  poses: {home: 1, in_up: 10, in_at: 11, mill_door: 20, vice_up: 21, vice_at: 22, washer_side: 30,
          up_1: 31, at_1: 32, up_2: 33, at_2: 34, out_up: 40, out_at: 41, chute: 50}
grippers:
  a: {tool: 1, close: a_grip, opened: a_open, closed: a_shut, overtravel: a_over, dwell_ms: 20}
  b: {tool: 2, close: b_grip, opened: b_open, closed: b_shut, overtravel: b_over, dwell_ms: 20}
stations:
  infeed: {parts_arrive: true, present: in_prox, approach: in_up, pick: in_at}
  vice:
    present: vice_prox
    approach: vice_up
    pick: vice_at
    clamp: {close: clamp, opened: vice_open, closed: vice_shut, dwell_ms: 20}
  tub:
    nests:
      1: {present: tub_1, approach: up_1, pick: at_1, requires: [op10]}
      2: {present: tub_2, approach: up_2, pick: at_2, requires: [op10]}
  outfeed: {parts_leave: true, present: out_prox, approach: out_up, pick: out_at}
machines:
  mill:
    nests: [vice]
    outside: mill_door
    operation: op10
    door: {open: open_door, opened: door_open, closed: door_shut, travel_ms: 900, shortest_ms: 200}
    start: go
    running: in_cycle
    complete: complete
    alarm: alarm
    attention: worn
    robot_clear: clear
    program: {select: select, echo: echo, number: 1001}
    cycle_ms: 8000
  washer: {nests: [tub], outside: washer_side, start: wash, running: washing, cycle_ms: 5000}
interlocks:
  blow_off: {on_if: {guard: on}, robot_clear_of: [infeed]}
reject: {over: chute}
sim:
  move_ms: 200
  straight_ms: 100
  jaws_ms: 50
  arrive_ms: 100
  leave_ms: 100
  inputs: {guard: on}
  machines: {mill: {door_ms: 300, cycle_ms: 3000}, washer: {cycle_ms: 1000}}
