// Answer with the redirect that Netlify's parser and matcher find, or else 404. It serves no files.
import { createServer } from "node:http";
import { parseAllRedirects } from "@netlify/redirect-parser";
import redirector from "netlify-redirector";

const { redirects } = await parseAllRedirects({
  redirectsFiles: ["site/_redirects"],
  configRedirects: [],
  minimal: false,
});
const rules = redirects.map(({ from, query, ...rest }) => ({ ...rest, origin: from, params: query }));
const matcher = await redirector.parseJSON(JSON.stringify(rules), {});

createServer((request, response) => {
  const [path, query = ""] = request.url.split("?");
  const nothing = () => "";
  const host = request.headers.host;
  const rule = matcher.match({ scheme: "https", host, path, query, getHeader: nothing, getCookie: nothing });
  response.writeHead(rule?.to ? rule.status : 404, rule?.to ? { Location: rule.to } : {}).end();
}).listen(8788, "127.0.0.1");
