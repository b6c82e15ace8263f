import { startTutor } from "./app.ts";

const { url } = await startTutor({ store: "out/tutor.db", port: Number(process.env.PORT ?? 3000) });
console.log(`Practise at ${url}, and see the service at ${url}/status.`);
