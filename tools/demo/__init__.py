"""A Home Assistant to try the integration in, with stand-ins for its providers."""
