{
  description = "A development shell for iphone-use";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-25.05";

  # There is no package output: Nix's npm builders need download addresses, which package-lock.json does not record.
  outputs = { self, nixpkgs }:
    let
      systems = [ "aarch64-darwin" "x86_64-darwin" "aarch64-linux" "x86_64-linux" ];
      shellFor = pkgs: {
        # Without a compiler, so that Xcode's own tools stay first on a Mac.
        default = pkgs.mkShellNoCC {
          packages = [ pkgs.nodejs_22 pkgs.git pkgs.lsof pkgs.openssl pkgs.libusbmuxd pkgs.nats-server ]
            ++ nixpkgs.lib.optionals pkgs.stdenv.isLinux [ pkgs.chromium pkgs.procps pkgs.util-linux ];
        };
      };
    in
    {
      devShells = nixpkgs.lib.genAttrs systems (system: shellFor nixpkgs.legacyPackages.${system});
    };
}
