id: machine/boot-menu
scenario: A machine's boot menu opens, and boots from the drive that is chosen
requires: {programs: [qemu-system-x86_64, tesseract]}
timeout: 20s
setup: [[truncate, -s, 1M, disk]]
services:
  vm:
    run: >-
      exec qemu-system-x86_64 -accel tcg -m 32 -nic none -display none -vnc 127.0.0.1:$((PORT - 5900))
      -boot menu=on,splash-time=60000 -drive file=disk,format=raw
trigger:
  adapter: vnc
  endpoint: 127.0.0.1:${{ services.vm.port }}
steps:
  - expect: Press ESC for boot menu
  - press: esc
  - expect: Select boot device
  - snapshot: {name: menu, area: &below-the-version {y: 16, width: 720, height: 384}}
  - press: "3"
  - expect: No bootable device
  - snapshot: {name: chosen, area: *below-the-version}
