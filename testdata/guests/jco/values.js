let last = "";

const describe = (_, value) => (typeof value === "bigint" || typeof value === "number" || value === undefined ? String(value) : value);

function pass(...args) {
  last = JSON.stringify(args, describe);
  return args.length === 1 ? args[0] : args;
}

export const values = {
  passSmall: pass,
  passS8: pass,
  passS64: pass,
  passU64: pass,
  passF32: pass,
  passF64: pass,
  passString: pass,
  passLists: pass,
  passFlags: pass,
  passVariants: pass,
  passOptions: pass,
  passRecords: pass,
};

class Cell {
  constructor(value) {
    this.held = value;
  }
  value() {
    return this.held;
  }
}

export const witness = {
  Cell,
  passCells(lent, given) {
    pass(lent.map((cell) => cell.held), given?.held);
    return [lent.map((cell) => new Cell(cell.held)), given && new Cell(given.held)];
  },
  seen: () => last,
};
