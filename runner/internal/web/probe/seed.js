// Fills the storage of a site, in a document that was opened by its address and not by a reload or a link.
(address, stored) => {
  const how = performance.getEntriesByType('navigation')[0]?.type ?? 'navigate';
  if (top !== window || location.origin !== new URL(address).origin || document.referrer || how !== 'navigate') return;
  for (const [key, value] of Object.entries(stored.local_storage ?? {})) localStorage.setItem(key, value);
  for (const [key, value] of Object.entries(stored.session_storage ?? {})) sessionStorage.setItem(key, value);
}
