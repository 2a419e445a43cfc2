#!/bin/sh
# An AppArmor older than 4.0 cannot read the profile, and does not need it.
set -e
root=${DPKG_ROOT:-}
profile=$root/etc/apparmor.d/mcprun
if [ "$1" = configure ] && [ -e "$root/etc/apparmor.d/abi/4.0" ]; then
  [ -e "$profile" ] || ln -sf ../../usr/share/mcprun/apparmor "$profile"
  if [ -z "$root" ] && aa-enabled --quiet 2>/dev/null; then
    apparmor_parser --replace "$profile" || echo "mcprun: $profile was not loaded, so native servers may be refused" >&2
  fi
fi
