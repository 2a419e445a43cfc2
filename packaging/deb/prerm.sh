#!/bin/sh
# A profile that is no link is the administrator's own, and stays.
set -e
root=${DPKG_ROOT:-}
profile=$root/etc/apparmor.d/mcprun
if [ "$1" = remove ] && [ -L "$profile" ]; then
  if [ -z "$root" ] && aa-enabled --quiet 2>/dev/null; then
    apparmor_parser --remove "$profile" || true
  fi
  rm "$profile"
fi
