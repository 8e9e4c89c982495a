import metres from "./metres.json" with { type: "json" };

export interface Length {
  amount: number;
  unit: keyof typeof metres;
}

export const tool = {
  name: "to_metres",
  description: "Give a length in metres",
  inputSchema: {
    type: "object",
    properties: { amount: { type: "number" }, unit: { enum: Object.keys(metres) } },
    required: ["amount", "unit"],
  },
};

export function toMetres({ amount, unit }: Length): string {
  return `${amount * metres[unit]} m`;
}
