// Node's own formatter.

module.exports = require("node-inspect-extracted");
