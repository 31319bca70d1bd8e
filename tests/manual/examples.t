# Runs the examples of README.md and of each page in docs/. docs/contributing/testing.md says which blocks count.
# examples.t BUILD C++-COMPILER [PAGE...]; PERL5LIB must lead to the module.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/../perl/lib";
use Test::More;
use Testing qw(slurp write_file);

use Cwd        qw(abs_path);
use File::Temp ();

my $root = abs_path("$FindBin::Bin/../..");
my ($build, $compiler, @pages) = @ARGV;
@pages = ("$root/README.md", glob "$root/docs/*.md $root/docs/*/*.md") if !@pages;
local $ENV{PATH} = "$build:$ENV{PATH}";
delete local $ENV{PERCUDA_ENGINE};
local $ENV{PERCUDA_FALLBACK} = 0;

sub shell ($command) {
    open my $pipe, q{-|}, 'bash', '-c', "exec 2>&1 </dev/null\n$command" or die "cannot run bash: $!\n";
    my $output = do { local $/ = undef; readline $pipe };
    return close $pipe ? ($output, 1) : ($output, 0);
}

sub has_gpu () {
    state $found = $ENV{PERCUDA_TEST_NEEDS_GPU} || (shell('percudac devices'))[0] =~ /^gpu \s+ available/mx;
    return $found;
}

sub has_nvcc () {
    state $found = (shell('nvcc --version'))[1];
    return $found;
}

# `...` stands for any text. Times and speed-ups differ from run to run, and with them the widths of columns.
sub pattern_for ($shown) {
    my $figure = qr/\b \d[\d.]* (?: [ ][mu]?s | x ) \b/x;
    my @parts  = split /( [.]{3} \n? | $figure | (?<=\S) [ ]{2,} )/x, $shown;
    my $pattern = join q{}, map { /\A [.]{3}/x ? '.*' : /\A $figure \z/x ? $figure : /\A [ ]+ \z/x ? '[ ]+' : quotemeta } @parts;
    return qr/\A $pattern \z/sx;
}

# `cat` shows a file that the page goes on to use, and `cat >>` adds to it.
sub check_session ($text) {
    for (split /^ [\$][ ]/mx, $text) {
        my ($command, $shown) = /\A (.+?) \n (.*)/sx or next;
        my ($appends, $file) = $command =~ /\A cat [ ] (>> [ ])? ([\w.]+) \z/x;
        if ($file && ($appends || !-e $file)) {
            write_file($file, ($appends ? slurp($file) : q{}) . $shown);
        } else {
            like +(shell($command))[0], pattern_for($shown), $command;
        }
    }
}

sub promised_by ($code) {
    return join q{}, map { "$_\n" } $code =~ m{(?: [#] | // ) [ ] prints [ ] (.*)}gx;
}

sub check_perl ($code) {
    write_file('example.pl', $code =~ /^use [ ] PerCUDA/mx ? $code : "use v5.36; use PerCUDA;\n$code");
    return is +(shell('perl example.pl'))[0], promised_by($code), 'a program prints what it says' if promised_by($code);
    for my $kernel ($code =~ /^sub [ ] (\w+) \s* :Kernel/gmx) {
        my ($output, $succeeded) = shell("percudac compile example.pl --kernel $kernel");
        ok $succeeded, "$kernel compiles" or diag $output;
    }
}

# A page's first block has `main`. The others are statements, which follow in the same program.
sub check_cpp ($program, @statements) {
    my $more = join q{}, map { "{\n$_}\n" } @statements;
    write_file('example.cpp', $program =~ s/^ } \n \z/$more}\n/mrx);
    my ($output) =
      shell("'$compiler' -std=c++20 -I'$root/runtime/include' example.cpp -L'$build' -Wl,-rpath,'$build' -lpercuda && ./a.out");
    is $output, promised_by(join q{}, $program, @statements), 'the C++ prints what it says';
}

sub cells_of ($row) {
    return map { s/\A \s+ | \s+ \z//grx =~ s/\\[|]/|/grx } split /(?<!\\) [|]/x, substr $row, 1;
}

sub code_in ($cell) {
    my (undef, $code) = ($cell // q{}) =~ /\A (`+) [ ]? ((?: (?!\1) . )+?) [ ]? \1 \z/x;
    return $code;
}

# A table with a `message` for a `grid body` or a `plain body`.
sub check_errors ($header, $rule, @rows) {
    for my $line (@rows) {
        my %row;
        @row{ cells_of($header) } = cells_of($line);
        return if !$row{message};
        my ($grid, $plain, $message) = map { scalar code_in($row{$_}) } 'grid body', 'plain body', 'message';
        my $kernel = $grid ? "(size => 'v') (\$v, \$out) {\n$grid\n}" : " (\$v) {\n$plain\n}";
        write_file('error.pl', "use v5.36;\nuse PerCUDA;\nsub invert :Kernel$kernel\n");
        my ($output) = shell('percudac run error.pl --engine interp "[1,2,3]"' . ($grid ? ' "[]"' : q{}));
        like $output, qr/\A .* error:[ ] \Q$message\E $/mx, $grid // $plain;
    }
}

sub check_links ($page, $prose) {
    for my $link ($prose =~ /\]\( ([^):]+) \)/gx) {
        my ($file, $anchor) = split /[#]/x, $link;
        my $target = $file ? $page =~ s{[^/]+ \z}{$file}rx : $page;
        my @anchors =
          -f $target ? map { lc(s/[^\w -]//grx) =~ tr/ /-/r } slurp($target) =~ /^[#]+ [ ] (.*)/gmx : ();
        ok -e $target && (!$anchor || grep { $_ eq $anchor } @anchors), "the link to $link";
    }
}

sub check_page ($page) {
    note $page;
    my $folder = File::Temp->newdir;
    symlink "$root/$_", "$folder/$_" or die "cannot link $_: $!\n" for qw(samples tests);
    chdir $folder or die "cannot enter $folder: $!\n";
    my $text  = slurp($page);
    my $block = qr/^ (?: <!--[ ]needs[ ]([\w ]+)[ ]-->\n )? ```(\w*) \n (.*?) ^```/msx;
    my @cpp;
    while ($text =~ /$block/gx) {
        my ($needs, $language, $code) = ($1 // q{}, $2, $3);
      SKIP: {
            skip "needs $needs", 1 if ($needs =~ /GPU/x && !has_gpu()) || ($needs =~ /nvcc/x && !has_nvcc());
            check_session($code) if $language eq 'console';
            check_perl($code)    if $language eq 'perl';
            push @cpp, $code if $language eq 'cpp' && promised_by($code);
        }
    }
    check_cpp(@cpp) if @cpp;
    my $prose = $text =~ s/$block//grx;
    if ($page =~ /errors[.]md \z/x) { check_errors(split /\n/x) for $prose =~ /((?: ^[|] .* \n )+)/gmx }
    check_links($page, $prose =~ s/`[^`\n]*`//grx);
    chdir $root or die "cannot enter $root: $!\n";
}

check_page($_) for map { abs_path($_) } @pages;
done_testing;
