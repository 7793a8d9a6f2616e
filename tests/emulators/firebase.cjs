// Serve the current folder as Firebase's emulator does.
const { hosting } = require(`${process.cwd()}/firebase.json`);
const options = { hostname: "127.0.0.1", port: 8788, cwd: process.cwd(), config: hosting };
require("superstatic").server(options).listen();
