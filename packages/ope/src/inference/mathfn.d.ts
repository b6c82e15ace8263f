declare module "mathfn" {
  const mathfn: {
    invIncBeta(probability: number, a: number, b: number): number;
    logBeta(a: number, b: number): number;
  };
  export default mathfn;
}
