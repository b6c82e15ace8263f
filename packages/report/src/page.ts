import { type Content, Html, html } from "./html.ts";

/** Told apart with any colour vision, and dark enough for text on white. */
export const colors = {
  accent: "#1a5fb4",
  neutral: "#667085",
  warning: "#b54708",
  good: "#067647",
  ink: "#1d2433",
};

const styles = `
*{box-sizing:border-box}
body{margin:0;background:#fff;color:${colors.ink};font:1rem/1.55 system-ui,sans-serif;overflow-wrap:anywhere;print-color-adjust:exact}
main{max-width:920px;margin:0 auto;padding:32px 20px 64px}
h1{font-size:1rem;font-weight:600;margin:0}
h2{font-size:1.3rem;line-height:1.25;margin:0 0 8px}
h3{font-size:1rem;margin:24px 0 4px}
p,ul,ol{margin:8px 0;max-width:85ch}
ul,ol{padding-left:22px}
li{margin:4px 0}
section{margin-top:40px;padding-top:28px;border-top:1px solid #e4e7ec}
.muted,figcaption,dt,dd small,thead{color:#566074}
header p{margin:0}
.banner{margin-top:16px;padding:22px 26px;border:0;border-left:6px solid var(--tone);border-radius:8px;background:color-mix(in srgb,var(--tone) 6%,#fff)}
.banner h2{font-size:1.7rem;margin-top:8px}
.badge{display:inline-block;padding:1px 12px;border-radius:99px;background:var(--tone);color:#fff;font-size:.85rem;font-weight:600}
.tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(10rem,1fr));gap:12px;margin:16px 0}
.tiles div{padding:12px 16px;border:1px solid #e4e7ec;border-radius:8px}
dt,dd small,figcaption,.legend{font-size:.85rem}
dd{margin:0;font-size:1.5rem;font-weight:600;line-height:1.35}
dd small{display:block;font-weight:400}
.panels{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,24rem),1fr));gap:0 24px}
figure{margin:16px 0;min-width:0}
figcaption strong{display:block;color:${colors.ink};font-size:.95rem}
figure svg{display:block;max-width:100%;height:auto}
figure.wide svg{min-width:640px}
.scroll{overflow-x:auto}
.legend{display:flex;flex-wrap:wrap;gap:0 16px;margin:4px 0}
.legend i{display:inline-block;width:11px;height:11px;margin-right:6px;border-radius:3px;box-shadow:inset 0 0 0 1px #0002}
table{width:100%;margin:12px 0;border-collapse:collapse;font-size:.9rem;font-variant-numeric:tabular-nums}
th,td{padding:6px 10px;border-bottom:1px solid #e4e7ec;text-align:right;vertical-align:top;overflow-wrap:normal}
thead th{font-weight:600;vertical-align:bottom}
tbody th{font-weight:500}
tbody td{white-space:nowrap}
th.text,td.text{text-align:left;white-space:normal;overflow-wrap:break-word;max-width:64ch}
summary{color:${colors.accent};font-size:.9rem;cursor:pointer}
details{margin:8px 0}
@media print{main{max-width:none;padding:0}html{font-size:12px}figure,tr,.banner,.tiles{break-inside:avoid}h2,h3{break-after:avoid}details:not([open]){display:none}figure.wide svg{min-width:0}}
`;

/** What {@link page} takes. */
export interface PageOptions {
  title: string;
  subtitle?: Content;
  body: Content;
  /** Makes a browser reload the page this often. */
  refreshSeconds?: number;
}

/** A whole HTML document that has no scripts, and is forbidden to load anything. */
export function page({ title, subtitle, body, refreshSeconds }: PageOptions): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
${refreshSeconds !== undefined && html`<meta http-equiv="refresh" content="${refreshSeconds}">`}
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Html(styles)}</style>
</head>
<body>
<main>
<header><h1>${title}</h1>${subtitle && html`<p class="muted">${subtitle}</p>`}</header>
${body}
</main>
</body>
</html>
`.markup;
}
