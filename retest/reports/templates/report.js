function openLinkedRule() {
  const rule = one(".rule:target");
  if (rule) rule.open = true;
}

enableReport();
addEventListener("hashchange", openLinkedRule);
addEventListener("load", openLinkedRule);
