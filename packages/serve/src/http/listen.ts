import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { checkNumber, OptionError } from "@lp/core";
import type { Recommender } from "../recommender.ts";
import { isLoopback } from "./access.ts";
import { createHandler, type HandlerOptions } from "./handler.ts";

/** What {@link listen} takes. */
export interface ListenOptions extends HandlerOptions {
  /** 0 takes any free one. @defaultValue 8080 */
  port?: number;
  /** Any address but loopback needs a `token`. @defaultValue "127.0.0.1" */
  host?: string;
}

/** A server that is listening. */
export interface Service {
  url: string;
  /** Takes no more connections, and lets the requests under way finish, for up to ten seconds. */
  close(): Promise<void>;
}

/** Serves {@link createHandler} on Node. */
export async function listen(
  recommender: Recommender,
  options: ListenOptions = {},
): Promise<Service> {
  const { port = 8080, host = "127.0.0.1" } = options;
  checkNumber("port", port, { integer: true, min: 0, max: 65_535 });
  if (!isLoopback(host) && !options.token) {
    throw new OptionError(
      `Other machines could reach ${JSON.stringify(host)}, so it needs a token. Set LP_TOKEN, or the token option.`,
    );
  }
  const listener = getRequestListener(createHandler(recommender, options));
  const server = createServer(
    { requestTimeout: 30_000, keepAliveTimeout: 65_000 },
    (request, response) => {
      if (!server.listening) response.setHeader("Connection", "close");
      void listener(request, response);
    },
  );
  await once(server.listen(port, host), "listening");
  const { address, family, port: bound } = server.address() as AddressInfo;
  return {
    url: `http://${family === "IPv6" ? `[${address}]` : address}:${bound}`,
    async close(): Promise<void> {
      const idle = setInterval(() => server.closeIdleConnections(), 100);
      const deadline = setTimeout(() => server.closeAllConnections(), 10_000);
      await new Promise((closed) => server.close(closed));
      clearInterval(idle);
      clearTimeout(deadline);
    },
  };
}
