// Days, counted from 1970, and the periods that they fall in, as in periods.py.
import { data, NONE, REVIEW_COUNT } from "./data.js";

const DAY = 86_400_000;
const UNIT_DAYS = { day: 1, week: 7, month: 30, quarter: 91, year: 365 };
const UNIT_MONTHS = { month: 1, quarter: 3, year: 12 };
const MONTH_NAMES = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

export const isoDate = (day) => new Date(day * DAY).toISOString().slice(0, 10);
export const dayOf = (text) => (/^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) / DAY : Number.NaN);
export const startName = (period) => period.name.replace("week of ", "");

function periodOf(day, unit) {
  const date = new Date(day * DAY);
  if (unit === "day") return { name: isoDate(day), first: day, last: day };
  if (unit === "week") {
    const monday = day - ((date.getUTCDay() + 6) % 7);
    return { name: `week of ${isoDate(monday)}`, first: monday, last: monday + 6 };
  }
  const [year, length] = [date.getUTCFullYear(), UNIT_MONTHS[unit]];
  const month = Math.floor(date.getUTCMonth() / length) * length;
  const prefix = { month: `${MONTH_NAMES[month]} `, quarter: `Q${month / 3 + 1} `, year: "" }[unit];
  const firstDay = (own) => new Date(0).setUTCFullYear(year, own, 1) / DAY;
  return { name: `${prefix}${year}`, first: firstDay(month), last: firstDay(month + length) - 1 };
}

// The dated ones among `reviews`, the units that they can be shown in, and the finest that makes a readable chart.
export function calendarOf(reviews) {
  const dated = data.days ? reviews.filter((review) => data.days[review] !== null) : [];
  const days = [...new Set(dated.map((review) => data.days[review]))].sort((a, b) => a - b);
  const span = days.at(-1) - days[0] + 1;
  const within = (most) => Object.keys(UNIT_DAYS).filter((unit) => unit === "year" || span / UNIT_DAYS[unit] <= most);
  const readable = Math.max(4, Math.min(data.limits.readablePeriods, dated.length / data.limits.readableReviews));
  return { dated, days, units: within(data.limits.periods), unit: within(readable)[0] };
}

// The periods that have reviews, as parts that can be counted.
export function splitByPeriod({ dated, days }, unit) {
  const periods = [];
  const positions = new Map();
  for (const day of days) {
    if (!periods.length || day > periods.at(-1).last) periods.push(periodOf(day, unit));
    positions.set(day, periods.length - 1);
  }
  const ofReview = new Int32Array(REVIEW_COUNT).fill(NONE);
  for (const review of dated) ofReview[review] = positions.get(data.days[review]);
  return { periods, names: periods.map((period) => period.name), ofReview };
}
