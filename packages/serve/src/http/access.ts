import { createHash, timingSafeEqual } from "node:crypto";
import { BlockList, isIP } from "node:net";
import { OptionError } from "@lp/core";
import type { Context, MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";

export interface Tokens {
  /** For the platform's calls. With none, only this machine may call, and no web page may. */
  token?: string;
  /** For exports, erasure and rollback, which are off without it. */
  adminToken?: string;
}

const loopback = new BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("::1", "ipv6");

export function isLoopback(host: string): boolean {
  if (host === "127.0.0.1") return true; // The usual case, and the list below is slow to ask.
  const bare = host.replace(/^\[|\]$/g, "").toLowerCase();
  const family = isIP(bare);
  return family === 0 ? bare === "localhost" : loopback.check(bare, family === 6 ? "ipv6" : "ipv4");
}

export function checkTokens({ token, adminToken }: Tokens): void {
  for (const [name, value] of Object.entries({ token, adminToken })) {
    if (value === undefined || /^[!-~]{16,}$/.test(value)) continue;
    throw new OptionError(
      `${name} must be 16 or more ASCII characters with no spaces. Try: openssl rand -hex 24`,
    );
  }
  if (token !== undefined && token === adminToken) {
    throw new OptionError("adminToken must differ from token, or every caller could administer.");
  }
}

/** One check for each kind of route. The pages for monitoring show no learner. */
export function guards({
  token,
  adminToken,
}: Tokens): Record<"platform" | "monitor" | "admin", MiddlewareHandler> {
  checkTokens({ token, adminToken });
  const guard =
    (check: (context: Context) => void): MiddlewareHandler =>
    (context, next) => {
      check(context);
      return next();
    };
  const off = (): never => {
    throw new HTTPException(403, { message: "Administration is off. Start with an admin token." });
  };
  return {
    platform: guard(token ? presents([token]) : localOnly),
    monitor: guard(token ? presents(adminToken ? [token, adminToken] : [token]) : localOnly),
    admin: guard(adminToken ? presents([adminToken]) : off),
  };
}

/** Accepts a bearer token or, so that a browser can read a page, the same as a Basic password. */
function presents(tokens: readonly string[]): (context: Context) => void {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  const expected = tokens.map(digest);
  return (context) => {
    const [scheme, value = ""] = (context.req.header("authorization") ?? "").split(/ +/);
    // A browser sends a remembered password from any site's form, so it may only read.
    const reads = context.req.method === "GET";
    const basic = reads && scheme.toLowerCase() === "basic";
    const given = digest(
      basic
        ? Buffer.from(value, "base64")
            .toString()
            .replace(/^[^:]*:/, "")
        : value,
    );
    if (expected.some((token) => timingSafeEqual(token, given))) return;
    context.header("WWW-Authenticate", reads ? 'Basic realm="lp"' : "Bearer");
    throw new HTTPException(401, {
      message: "Send the right token, as Authorization: Bearer TOKEN.",
    });
  };
}

/** Any site can make a browser call a local port, under our name or, by DNS rebinding, its own. */
function localOnly(context: Context): void {
  const { hostname, origin } = new URL(context.req.url);
  if (isLoopback(hostname) && (context.req.header("origin") ?? origin) === origin) return;
  throw new HTTPException(403, {
    message:
      "With no token, only programs on this machine may call, by localhost. Start with a token.",
  });
}
