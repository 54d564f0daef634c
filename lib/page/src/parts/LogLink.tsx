// The server has checked the address. The page's own address is not passed on to the log search.
export function LogLink({ url }: { url?: string }) {
  if (!url || !/^https?:\/\//.test(url)) return null;
  return (
    <a href={url} target="_blank" rel="noreferrer">
      Search its logs
    </a>
  );
}
