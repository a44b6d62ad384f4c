export type Unit = 'bytes' | 'seconds' | 'cores' | 'share' | 'count';

const BYTE_UNITS = [' bytes', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi'];
const rounded = (amount: number) => (Math.abs(amount) < 10 ? Number(amount.toFixed(1)) : Math.round(amount));

/** A measured amount, as exact as a reader needs it: "178Mi", "2.5s", "25m", "89%". */
export function formatAmount(amount: number, unit: Unit): string {
  switch (unit) {
    case 'bytes': {
      const power = Math.min(Math.floor(Math.log2(Math.max(1, amount)) / 10), BYTE_UNITS.length - 1);
      return `${rounded(amount / 1024 ** power)}${BYTE_UNITS[power] ?? ''}`;
    }
    case 'seconds':
      return amount < 1 ? `${Math.round(amount * 1000)}ms` : `${rounded(amount)}s`;
    case 'cores':
      return amount < 1 ? `${Math.round(amount * 1000)}m` : `${rounded(amount)} CPU`;
    case 'share':
      return `${Math.round(100 * amount)}%`;
    case 'count':
      return String(rounded(amount));
  }
}
