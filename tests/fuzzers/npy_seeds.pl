#!/usr/bin/env perl
# npy_seeds.pl FOLDER: writes a small .npy file for each type, in each layout.

use v5.36;

my ($folder) = @ARGV or die "usage: npy_seeds.pl FOLDER\n";
my @layouts = (
    [ 1, '<', 'False', '(6,)',      6 ],
    [ 2, '>', 'True',  '(2, 3)',    6 ],
    [ 3, '=', 'True',  '(2, 1, 2)', 4 ],
    [ 1, '|', 'False', '()',        1 ]
);
my $count = 0;
for my $type (qw(b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 f16 c8 c16)) {
    for my $layout (@layouts) {
        my ($version, $order, $fortran, $shape, $elements) = @$layout;
        my $header = "{'descr': '$order$type', 'fortran_order': $fortran, 'shape': $shape, }\n";
        my $path   = "$folder/seed" . $count++;
        open my $file, '>:raw', $path or die "cannot write $path: $!\n";
        print {$file} "\x93NUMPY", pack($version == 1 ? 'C x v/a*' : 'C x V/a*', $version, $header),
          map { chr } 1 .. $elements * substr $type, 1;
        close $file or die "cannot write $path: $!\n";
    }
}
