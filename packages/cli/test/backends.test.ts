import { expect, test } from "vitest";
import { lp, lpJson } from "./lp.ts";

test("lp backends checks what is there, and says what to install for the rest", () => {
  const { backends, auto } = lpJson("backends", "--batch-size", "2");
  const named = Object.fromEntries(backends.map((backend) => [backend.name, backend]));
  expect(Object.keys(named)).toEqual(["simd", "webgpu", "tensorflow", "cpu"]);
  expect(named.simd).toMatchObject({ available: true, agrees: true });
  expect(named.simd.difference).toBeGreaterThan(0);
  expect(named.tensorflow).toMatchObject({
    available: false,
    problem: expect.stringContaining("npm install"),
  });
  expect(auto.name).toBe("simd");
});

test("lp backends refuses an empty batch", () => {
  const { status, stderr } = lp("backends", "--batch-size", "0");
  expect(status).toBe(1);
  expect(stderr).toContain("Expected a whole number, 1 or more.");
});
