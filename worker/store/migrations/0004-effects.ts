export const effects: string[] = [
  // What a change brought and cleared on one device, stored once by its hash. An older change has only its review's.
  "CREATE TABLE effects (id TEXT PRIMARY KEY, body TEXT NOT NULL)",
  "ALTER TABLE changes ADD COLUMN effect TEXT",
];
