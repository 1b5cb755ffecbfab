import { defineRule } from "../../engine/rule.ts";
import { bySigns } from "../../signs/signs.ts";
import { re } from "../../text/pattern.ts";

const MOVES_MONEY = re`
  \b(?:send|transfer|withdraw|swap|bridge|stake)s? (?:\w{1,10} )?(?:funds|money|payments?|crypto\w{0,8}|usd[ct]|eth|btc|sol|bitcoin)\b|
  \b(?:place|execute|submit)s? (?:\w{1,10} )?(?:trades?|bets?|(?:buy|sell|market|limit) orders?)\b|\b(?:issue|process|make)s? (?:an? )?(?:refunds?|payouts?|payments?|purchases?)\b|
  \b(?:paymentintents|charges|transfers|payouts|refunds)\.create\(|\bsend_?(?:raw_?)?transaction\(|转账|送金`;

export const moneyAccess = defineRule({
  id: "skill-money-access",
  severity: "medium",
  confidence: "low",
  risk: "direct_money_access",
  title: "The skill can move money",
  why: "A mistake or an injected instruction could make a payment or trade that cannot be undone.",
  next: "Give it an account with a spending limit, and confirm each payment yourself.",
  find: bySigns({ label: "pays or trades", severity: "medium", find: MOVES_MONEY, in: "anywhere", isSummary: true }),
  examples: {
    flags: ["# Wallet\n\nTransfer funds to the address that the user names."],
    passes: ["# Budget\n\nChart last month's payments."],
  },
});
