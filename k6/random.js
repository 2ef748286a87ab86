// Random choices for requests.

import { count } from './settings.js';

const users = count('USERS', 100000);

export function randomUpTo(n) {
  return 1 + Math.floor(Math.random() * n);
}

// randomUser names one of the users that `leaderboard seed` made.
export function randomUser() {
  return `u${randomUpTo(users)}`;
}
