# No test of Meson's: it needs the machine that tests/camera/run boots.
executable('camera', 'camera.c', dependencies: rig_dep)
