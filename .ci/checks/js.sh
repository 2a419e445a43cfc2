#!/bin/sh
# Type-checks and lints the JavaScript platform, the console's script and the benchmark's client.
set -eu
cd "$(dirname "$0")/../../sdk-guest/js"
npm ci --ignore-scripts --prefer-offline --no-audit --no-fund
npm run check
npx tsc -p ../../internal/console
(cd ../../internal/console && ../../sdk-guest/js/node_modules/.bin/oxlint --deny-warnings web)
npx tsc -p ../../bench/typescript
(cd ../../bench && ../sdk-guest/js/node_modules/.bin/oxlint --deny-warnings typescript)
