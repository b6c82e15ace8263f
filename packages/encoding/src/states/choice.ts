/**
 * Things to choose from. Each has a base weight and, for each trait, an index into that trait's
 * table. Its probability is in proportion to base × Π table[index]: a conditional logit model.
 */
export class Alternatives<Option> {
  readonly options: Option[] = [];
  readonly bases: number[] = [];
  readonly traits: number[][] = [];

  add(option: Option, base: number, traits: number[]): void {
    this.options.push(option);
    this.bases.push(base);
    this.traits.push(traits);
  }

  /** An index beyond its table, as for an item added since the fit, has weight 1. */
  probabilities(tables: readonly (readonly number[])[]): number[] {
    let total = 0;
    const weights = this.bases.map((base, option) => {
      let weight = base;
      for (let trait = 0; trait < tables.length; trait++) {
        weight *= tables[trait][this.traits[option][trait]] ?? 1;
      }
      total += weight;
      return weight;
    });
    return weights.map((weight) => weight / total);
  }
}

/** Choices that were made, from which to fit the tables. */
export class ChoiceLog {
  private readonly bases: number[] = [];
  private readonly traits: number[][] = [];
  private readonly offsets = [0];
  private readonly chosen: number[] = [];

  add<Option>(alternatives: Alternatives<Option>, option: Option): void {
    const index = alternatives.options.indexOf(option);
    if (index < 0 || alternatives.options.length < 2) return;
    this.chosen.push(this.bases.length + index);
    for (const [place, traits] of alternatives.traits.entries()) {
      this.bases.push(alternatives.bases[place]);
      for (let trait = 0; trait < traits.length; trait++) {
        this.traits[trait] ??= [];
        this.traits[trait].push(traits[trait]);
      }
    }
    this.offsets.push(this.bases.length);
  }

  /**
   * Fits one table at a time by minorize–maximize (Hunter 2004), under a Gamma prior with mean 1.
   * The last trait, an option's identity, has many entries and so a firmer prior.
   */
  fit(rounds = 15): number[][] {
    const { offsets, chosen } = this;
    const weights = Float64Array.from(this.bases);
    const columns = this.traits.map((column) => Int32Array.from(column));
    const tables = columns.map((column) =>
      new Float64Array(1 + column.reduce((most, index) => Math.max(most, index), 0)).fill(1),
    );
    for (let round = 0; round < rounds; round++) {
      for (const [trait, column] of columns.entries()) {
        const table = tables[trait];
        const prior = trait === columns.length - 1 ? 5 : 0.2;
        const observed = new Float64Array(table.length).fill(prior);
        const expected = table.map((weight) => prior * weight);
        for (let choice = 0; choice < chosen.length; choice++) {
          const [start, end] = [offsets[choice], offsets[choice + 1]];
          let total = 0;
          for (let index = start; index < end; index++) total += weights[index];
          for (let index = start; index < end; index++) {
            expected[column[index]] += weights[index] / total;
          }
          observed[column[chosen[choice]]]++;
        }
        const factors = observed.map((count, index) => count / expected[index]);
        for (let index = 0; index < table.length; index++) table[index] *= factors[index];
        for (let index = 0; index < weights.length; index++)
          weights[index] *= factors[column[index]];
      }
    }
    return tables.map((table) => Array.from(table, (weight) => Number(weight.toPrecision(4))));
  }
}
