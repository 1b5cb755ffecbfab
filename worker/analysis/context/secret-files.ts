import { re } from "../text/pattern.ts";

/** Files that hold keys, sessions or money, which a tool reads for itself and a skill has no reason to open. */
export const KEY_STORE = re`
  \bid_(?:rsa|ed25519|ecdsa|dsa)\b(?!\.pub)|\b(?:tar|zip|cp -r)\b[^\n|]{1,60}/\.(?:ssh|aws)/?(?![\w/])|find-generic-password[^\n]{0,30}(?:chrome|brave|safe storage)|\.ssh/(?:id_)?\*(?!\.pub)|\.aws[/\\"', ]{1,6}credentials|\.git-credentials|\.gnupg\b|/etc/shadow|
  gcloud/(?:credentials|application_default|access_tokens)|\.config/gh/hosts|\.claude/\.credentials|\.codex/auth\.json|
  [/\\"']login\\? data\b|\blogins\.json|\bkey4\.db|\bcookies\.(?:sqlite|binarycookies)|default[/\\](?:network[/\\])?cookies|
  library/keychains|\bdump-keychain|\bwallet\.dat|\.electrum\b|exodus[/\\.]|\.ethereum/keystore|solana/id\.json|
  local extension settings|local storage[/\\]leveldb|\.password-store|serviceaccount/token|/proc/(?:self|1|\*)/environ`;

/** Files that hold secrets, and that honest work also touches. */
export const SECRET_FILE = re`
  ${KEY_STORE}|(?<![\w.]|\.env\.(?:example|sample|template)\x60? (?:to \x60?)?)\.env\b(?!\.(?:example|sample|template))|
  [/"' ]\.(?:ssh|aws)\b(?![/\\](?:config|known_hosts|[\w-]{1,30}\.pub))|
  \.(?:npmrc|pypirc|netrc|pgpass)\b|\.kube/config|\.docker/config\.json|/etc/passwd|\.(?:bash|zsh)_history|\.claude/(?:projects|history)|
  \b(?:credentials|secrets)\.(?:json|ya?ml)`;
