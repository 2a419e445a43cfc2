// Sends every HTTPS request to the stand-in on a Unix socket, which needs no network.
require("https").globalAgent.createConnection = () => require("net").connect(process.env.STAND_IN);
