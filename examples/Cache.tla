------------------------------- MODULE Cache -------------------------------
(* Readers fill a cache from a database, and a writer clears the cache     *)
(* after each update. A slow reader can still put an old value back.       *)
EXTENDS Integers
CONSTANTS Readers, Updates

Empty == -1

(* --algorithm Cache
variables stored = 0, cached = Empty;

fair process Reader \in Readers
variable value = Empty;
begin
  Look:
    if cached = Empty then
      Fetch: value := stored;
      Fill:  cached := value;
    end if;
end process;

fair process Writer = "writer"
begin
  Update:
    while stored < Updates do
      stored := stored + 1;
      Clear: cached := Empty;
    end while;
end process;
end algorithm; *)

Fresh == pc["writer"] # "Clear" => cached \in {Empty, stored}
=============================================================================
