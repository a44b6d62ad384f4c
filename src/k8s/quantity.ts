const BINARY_UNITS = ['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const DECIMAL_EXPONENTS: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const QUANTITY = /^([+-]?(?:\d+\.?\d*|\.\d+))(?:([KMGTPE]i)|([numkMGTPE])|[eE]([+-]?\d+))?$/;

/** A quantity in its base unit: cores, bytes or pieces. An absent one is 0; one that Kubernetes would refuse, NaN. */
export function parseQuantity(text: string | number | undefined): number {
  if (typeof text === 'number') return text;
  const [, digits, binary, decimal, exponent] = QUANTITY.exec((text ?? '0').trim()) ?? [];
  if (digits === undefined) return NaN;
  if (binary) return Number(digits) * 1024 ** (BINARY_UNITS.indexOf(binary) + 1);
  return Number(`${digits}e${decimal ? DECIMAL_EXPONENTS[decimal] : (exponent ?? 0)}`);
}

/** Drops the error that adding fractions leaves, so that 100m and 200m make exactly 300m. */
export function exact(amount: number): number {
  return Number.isInteger(amount) ? amount : Number(amount.toPrecision(14));
}

/** Also true of a quota's names for these, such as "requests.memory". */
function isCountedInBytes(resource: string): boolean {
  return /(^|[./])(memory|storage|ephemeral-storage|hugepages-[^/]+)$/.test(resource);
}

/** A short quantity that Kubernetes accepts: "250m", "2", "1.5Gi", "500M". Odd byte counts are rounded to a tenth. */
export function formatQuantity(resource: string, amount: number): string {
  if (!Number.isInteger(amount) && (amount < 1024 || !isCountedInBytes(resource))) {
    return `${Math.ceil(exact(amount * 1000))}m`;
  }
  if (!isCountedInBytes(resource) || amount < 1024) return String(amount);
  const power = Math.min(Math.floor(Math.log2(amount) / 10), BINARY_UNITS.length);
  const inUnits = (step: number) => `${Number((amount / 1024 ** step).toFixed(1))}${BINARY_UNITS[step - 1]}`;
  if (Number.isInteger((amount / 1024 ** power) * 2)) return inUnits(power);
  if (amount % 1e9 === 0) return `${amount / 1e9}G`;
  if (amount % 1e6 === 0 && amount < 1e10) return `${amount / 1e6}M`;
  const smaller = amount / 1024 ** (power - 1);
  return inUnits(power > 1 && Number.isInteger(smaller) && smaller < 10_000 ? power - 1 : power);
}
