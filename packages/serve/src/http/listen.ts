import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { checkNumber, OptionError } from "@lp/core";
import { Recommender, type RecommenderOptions } from "../recommender.ts";
import { checkTokens, isLoopback } from "./access.ts";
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
  recommender: Recommender;
  /**
   * Takes no more connections, and lets the requests under way finish, for up to ten seconds. Then
   * it closes the recommender, if `listen` opened that.
   */
  close(): Promise<void>;
}

/**
 * Serves {@link createHandler} on Node. Given a recommender's options, it opens one once it holds
 * the port, so that a start that fails there changes nothing in a store that others share.
 */
export async function listen(
  source: Recommender | RecommenderOptions,
  options: ListenOptions = {},
): Promise<Service> {
  const { port = 8080, host = "127.0.0.1" } = options;
  checkNumber("port", port, { integer: true, min: 0, max: 65_535 });
  if (!isLoopback(host) && !options.token) {
    throw new OptionError(
      `Other machines could reach ${JSON.stringify(host)}, so it needs a token. Set LP_TOKEN, or the token option.`,
    );
  }
  checkTokens(options);
  const server = createServer({ requestTimeout: 30_000, keepAliveTimeout: 65_000 });
  await once(server.listen(port, host), "listening");
  const opening = "recommend" in source ? Promise.resolve(source) : Recommender.open(source);
  const ready = opening.then((recommender) => ({
    recommender,
    listener: getRequestListener(createHandler(recommender, options)),
  }));
  server.on("request", (request, response) => {
    if (!server.listening) response.setHeader("Connection", "close");
    ready.then(({ listener }) => listener(request, response)).catch(() => response.destroy());
  });
  const { recommender } = await ready.catch(async (error) => {
    await stop(server);
    throw error;
  });
  const { address, family, port: bound } = server.address() as AddressInfo;
  return {
    url: `http://${family === "IPv6" ? `[${address}]` : address}:${bound}`,
    recommender,
    async close(): Promise<void> {
      await stop(server);
      if (recommender !== source) await recommender.close();
    },
  };
}

async function stop(server: Server): Promise<void> {
  const idle = setInterval(() => server.closeIdleConnections(), 100);
  const deadline = setTimeout(() => server.closeAllConnections(), 10_000);
  await new Promise((closed) => server.close(closed));
  clearInterval(idle);
  clearTimeout(deadline);
}
