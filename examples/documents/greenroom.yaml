# Agents' code runs in bubblewrap: with no network, and of this machine only /usr and four settings.
code_executor:
  description: It has pandas and matplotlib, and no network.
  command: [
    bwrap, --unshare-all, --die-with-parent, --new-session, --cap-drop, ALL, --clearenv,
    --ro-bind, /usr, /usr,
    --symlink, usr/bin, /bin,
    --symlink, usr/lib, /lib,
    --symlink, usr/lib64, /lib64,
    --ro-bind-try, /etc/alternatives, /etc/alternatives,
    --ro-bind-try, /etc/ld.so.cache, /etc/ld.so.cache,
    --ro-bind-try, /etc/fonts, /etc/fonts,
    --ro-bind-try, /etc/matplotlibrc, /etc/matplotlibrc,
    --dev, /dev, --remount-ro, /dev,
    --size, "500000000", --tmpfs, /tmp,
    --remount-ro, /,
    /usr/bin/python3, "-",
  ]
