# No test of Meson's: tests/arm/run cross-builds it and starts it under QEMU.
executable('arm', 'arm.c', '../parsers/npyfile.c',
  link_with: elements_common,
  dependencies: support_dep)
