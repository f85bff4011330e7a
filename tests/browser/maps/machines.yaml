# A mill with two nests that are apart in the map, and a washer without a door.
version: 1
cell: mill-and-wash
program: cellctl.examples.tending.program:main
devices:
  plc: {driver: modbus, host: 127.0.0.1, port: 5020}
inputs:
  px1: {device: plc, address: "discrete:1"}
  px2: {device: plc, address: "discrete:2"}
  px3: {device: plc, address: "discrete:3"}
  px4: {device: plc, address: "discrete:4"}
  px5: {device: plc, address: "discrete:5"}
  door_open: {device: plc, address: "discrete:10"}
  milling: {device: plc, address: "discrete:11"}
  alarm: {device: plc, address: "discrete:12"}
  tool_life: {device: plc, address: "discrete:13"}
  washing: {device: plc, address: "discrete:14"}
  opened: {device: plc, address: "discrete:20"}
  closed: {device: plc, address: "discrete:21"}
  overtravel: {device: plc, address: "discrete:22"}
outputs:
  grip: {device: plc, address: "coil:0", on_stop: keep}
  open_door: {device: plc, address: "coil:1", on_stop: keep}
  clear: {device: plc, address: "coil:2", on_stop: keep}
  mill: {device: plc, address: "coil:3", on_stop: off}
  wash: {device: plc, address: "coil:4", on_stop: off}
  beat: {device: plc, address: "holding:99", on_stop: keep}
heartbeat: {outputs: [beat]}
robot:
  device: plc
  registers: "holding:100"
  poses:
    {home: 1, chute: 2, mill_door: 3, washer_side: 4,
     up1: 10, at1: 11, up2: 20, at2: 21, up3: 30, at3: 31, up4: 40, at4: 41, up5: 50, at5: 51}
grippers:
  gripper: {close: grip, opened: opened, closed: closed, overtravel: overtravel}
reject: {path: [home], over: chute}
stations:
  infeed: {parts_arrive: true, present: px1, approach: up1, pick: at1}
  left: {label: left vice, present: px2, approach: up2, pick: at2}
  basket: {present: px4, approach: up4, pick: at4, requires: [op10]}
  right: {label: right vice, present: px3, approach: up3, pick: at3}
  outfeed: {parts_leave: true, present: px5, approach: up5, pick: at5}
machines:
  mill:
    label: vertical machining centre
    operation: op10
    nests: [left, right]
    outside: mill_door
    door: {open: open_door, opened: door_open}
    start: mill
    running: milling
    alarm: alarm
    attention: tool_life
    robot_clear: clear
    cycle_ms: 30000
  washer: {nests: [basket], outside: washer_side, start: wash, running: washing, cycle_ms: 10000}
