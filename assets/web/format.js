export const count = (n) => n === null ? "unknown" : Math.round(n).toLocaleString("en-US");
export const plural = (n, one, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;
export const ms = (seconds) => `${seconds < 0.01 ? (seconds * 1000).toFixed(1) : count(seconds * 1000)} ms`;
export const times = (ratio) => ratio === null ? "unknown" : `${ratio.toFixed(ratio < 0.01 ? 3 : 2)}×`;
export const megabytes = (bytes) => `${bytes < 1e7 ? (bytes / 1e6).toPrecision(2) : count(bytes / 1e6)} MB`;
export const dollars = (amount) => `$${amount.toFixed(amount >= 1 || !amount ? 2 : amount >= 0.1 ? 4 : 5)}`;
export const span = (s) => (s % 3600 === 0 ? `${s / 3600} h` : s % 60 === 0 ? `${s / 60} min` : `${s} s`);
export const rulesName = (title, lifetime) => `${title}${lifetime ? `, ${span(lifetime)}` : ""}`;

// Rounds down, so that 100% means all.
export const percent = (share) => `${Math.floor(share * 100)}%`;

export function countdown(seconds) {
  const whole = Math.max(Math.ceil(seconds), 0);
  const two = (n) => String(n).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}
